# A unit for Autoware's diagnostic graph. In autoware_launch's autoware-main.yaml, add this file:
#
#   files:
#     - { path: $(find-pkg-share dms)/config/autoware_diagnostics.yaml }
#
# and add this to the list of /autoware/modes/autonomous:
#
#       - { type: link, link: /dms/driver }
#
# Link it nowhere else. Under /autoware/system it would also forbid the stops that it calls for.
units:
  - path: /dms/driver
    type: diag
    node: /dms/monitor # with your namespace
    name: driver
