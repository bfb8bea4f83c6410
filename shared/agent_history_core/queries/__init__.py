"""One folder for each operation. `declaration.py` finds them, and says what a folder holds."""
