from wordkiln.cli.commands import main

main()
