from derive.app.cli import main

main(prog_name="derive")
