from citewiki.interfaces.cli import main

main(prog_name="citewiki")
