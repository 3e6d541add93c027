"""`python -m lepidic`."""

from lepidic.cli import main

if __name__ == "__main__":
    main()
