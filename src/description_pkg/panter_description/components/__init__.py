"""The data of bought parts: motor efficiency maps, tyre files and sensors."""
