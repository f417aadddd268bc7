"""The commands: parse, call the library, print. Each imports the library when it runs, so that --help is quick."""
