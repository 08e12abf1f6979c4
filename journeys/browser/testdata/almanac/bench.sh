#!/bin/sh
cat cost.txt
