from kerasenti.cli import main

main()
