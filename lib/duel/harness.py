"""One round of a duel. Usage: harness.py REQUEST [FILE ...], where the files are named only for the runner to watch."""

from wavekit_duel.main import main

if __name__ == "__main__":
    main()
