from crowdgauge.cli.main import main

main()
