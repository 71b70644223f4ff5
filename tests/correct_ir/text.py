"""Write the text of one function. Nothing here knows of ownership."""

from tests.correct_ir.shapes import BOOL, INT, representation


class Text:
    def __init__(self):
        self.lines = ["  bb0:"]
        self._vars = 0
        self._blocks = 1

    def var(self):
        self._vars += 1
        return f"%{self._vars - 1}"

    def labels(self, count):
        self._blocks += count
        return [f"bb{number}" for number in range(self._blocks - count, self._blocks)]

    def emit(self, text):
        self.lines.append(f"    {text}")

    def let(self, ty, text):
        var = self.var()
        self.emit(f"{var}: {ty} [{representation(ty)}] = {text}")
        return var

    def number(self, value):
        return self.let(INT, value)

    def truth(self, value):
        return self.let(BOOL, "true" if value else "false")

    def start(self, label, *types):
        params = [self.var() for _ in types]
        listed = ", ".join(f"{var}: {ty}" for var, ty in zip(params, types, strict=True))
        self.lines.append(f"  {label}: ({listed})" if params else f"  {label}:")
        return params

    def jump(self, label, *args):
        self.emit(f"Jump {label}({', '.join(args)})" if args else f"Jump {label}")

    def fork(self, condition):
        """Returns the labels for true and for false."""
        yes, no = self.labels(2)
        self.emit(f"Branch {condition} ? {yes} : {no}")
        return yes, no
