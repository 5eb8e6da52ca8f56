"""The lab's inner loops, which mypyc compiles. They import the engine and nothing above it."""
