"""Commands that say who may sign in to the console."""

import sys
from typing import Annotated, Literal

from typer import Argument, Option, Typer, prompt

from crowdgauge.cli.options import Config, load_site

app = Typer()
users = Typer(help="The people who may sign in to the console.", no_args_is_help=True)
app.add_typer(users, name="users")

Name = Annotated[str, Argument(help="The name to sign in with. It stands beside all that the user does.")]
ROLES = "A viewer watches, an operator also acknowledges, and an admin also sets up."


@users.command()
def add(
    config: Config, name: Name, role: Annotated[Literal["viewer", "operator", "admin"], Option(help=ROLES)]
) -> None:
    """Add a user, or give one a new role and password. The password is asked for, or read from standard input."""
    from crowdgauge.config.editing import editing
    from crowdgauge.config.users import set_user

    load_site(config)
    if sys.stdin.isatty():
        password = prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    with editing(config) as edit:
        set_user(edit, name, role, password)
    print(f"{name} can now sign in as {role}")


@users.command()
def remove(config: Config, name: Name) -> None:
    """Remove a user, which also signs that user out."""
    from crowdgauge.config.editing import editing
    from crowdgauge.config.users import remove_user

    load_site(config)
    with editing(config) as edit:
        remove_user(edit, name)
    print(f"{name} is removed")


@users.command("list")
def list_users(config: Config) -> None:
    """Show each user and role."""
    for name, user in load_site(config).console.users.items():
        print(f"{user.role:8}  {name}")
