from xml.etree import ElementTree

from docs import tour


async def test_the_readmes_tour_can_be_made_again():
    picture = tour.animated(await tour.frames())
    assert len(ElementTree.fromstring(picture).findall("*[@class='frame']")) == len(tour.STOPS)
    assert 'url("http' not in picture
