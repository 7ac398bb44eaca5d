"""Runs the fuzz targets: ./run fuzz [--coverage] [SECONDS] [TARGET...]"""
