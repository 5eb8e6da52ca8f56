// Not a module, so that it runs before the first paint.
{
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
  document.addEventListener("DOMContentLoaded", () => {
    const here = document.querySelector(".masthead [aria-current]");
    if (here) here.parentElement.scrollLeft = here.offsetLeft - innerWidth / 2;
  });
  document.addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const dark = (root.dataset.theme ?? preferred) === "dark";
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  });
}
