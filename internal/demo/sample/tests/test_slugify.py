import unittest

from slugify import slugify


class Slugify(unittest.TestCase):
    def test_spaces_become_hyphens(self):
        self.assertEqual(slugify("Hello World"), "hello-world")

    def test_digits_stay(self):
        self.assertEqual(slugify("Route 66"), "route-66")
