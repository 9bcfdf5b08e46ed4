"""What every package needs: errors, names, text, tables, geography and meshes."""
