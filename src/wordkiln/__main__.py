from wordkiln.cli.main import main

main()
