import gc


def main() -> None:
    # Importing and parsing make millions of objects and no cycles, so frequent collections only cost time.
    gc.set_threshold(200_000, 50, 1000)
    from arctui.cli import main as command  # noqa: PLC0415 - after that

    command.main()


if __name__ == "__main__":
    main()
