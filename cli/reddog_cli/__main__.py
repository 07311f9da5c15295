from reddog_cli.main import main

main()
