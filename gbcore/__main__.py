from gbcore.apps.cli import main

main()
