import sys

from fenlei_cli.main import main

sys.exit(main())
