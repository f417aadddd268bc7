from ghirbal.cli.app import main

main()
