from bbd_controller.cli.main import main

main()
