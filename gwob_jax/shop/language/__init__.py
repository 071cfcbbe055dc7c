"""English as shoppers and listings use it. Nothing here knows a catalogue."""
