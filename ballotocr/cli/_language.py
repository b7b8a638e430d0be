import click

language_option = click.option(
    "--language",
    "--lang",
    "code",
    type=click.Choice(["en", "zh"], case_sensitive=False),
    help="English or Chinese.  [default: Chinese if the layout's titles are]",
)
