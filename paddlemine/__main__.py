from paddlemine.cli import main

main()
