"""What Tabwright keeps: settings, secrets and conversations."""
