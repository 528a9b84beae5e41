"""The JSON that CS Demo Manager's analyser exports."""
