import sys

from dms_tools.cli import main

sys.exit(main())
