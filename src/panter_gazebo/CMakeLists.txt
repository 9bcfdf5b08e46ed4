cmake_minimum_required(VERSION 3.22)
project(panter_gazebo NONE)
