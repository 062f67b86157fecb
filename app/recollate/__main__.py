from recollate.cli.main import main

main()
