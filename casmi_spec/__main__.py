from casmi_spec.cli import main

main()
