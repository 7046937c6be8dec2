"""The two ways in which Regulars declines to answer. Both end a command with exit status 2."""


class InputError(ValueError):
    """A file or an option cannot be used. Each problem says what is wrong, where and what to do."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class NotEnoughData(InputError):
    """The input is sound but cannot answer this question. `run` skips the stage and goes on."""
