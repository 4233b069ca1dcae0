from tabwright.cli import main

main(prog_name="tabwright")
