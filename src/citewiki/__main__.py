from citewiki.cli import main

main(prog_name="citewiki")
