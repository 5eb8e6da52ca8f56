"""`python -m statplay`, for when the scripts directory is not on PATH."""

from statplay.cli import main

if __name__ == "__main__":
    main()
