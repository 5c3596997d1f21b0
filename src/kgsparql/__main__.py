"""``python -m kgsparql``"""

from kgsparql.cli import main

main(prog_name="kgsparql")
