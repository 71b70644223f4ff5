"""`completion`."""

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> int:
    """Print a shell completion script.

    For bash, add this to ~/.bashrc: eval "$(arctui completion bash)"
    """
    from click.shell_completion import shell_complete

    return shell_complete(context.find_root().command, {}, "arctui", "_ARCTUI_COMPLETE", f"{shell}_source")
