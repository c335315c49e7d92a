"""`python -m simsocial` is the `simsocial` command."""

from simsocial.cli import main

if __name__ == "__main__":
    main()
