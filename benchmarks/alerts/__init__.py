"""How quiet and how watchful the alerts are on real series. docs/validation.md defines each figure."""
