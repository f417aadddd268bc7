from ghirbal.cli.app import start

start()
