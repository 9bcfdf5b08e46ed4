"""Code that every package needs: errors, names, files, tables, geodesy and meshes."""
