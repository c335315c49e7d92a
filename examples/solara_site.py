"""Mesa's own dashboard on a site: `solara run examples/solara_site.py`.

It needs `pip install "mesa[viz]" "ipyvuetify<3"`.
"""

import mesa
import pandas as pd
import solara
from mesa.visualization import Slider, SolaraViz, make_plot_component
from mesa.visualization.utils import update_counter

import simsocial


class Digg(simsocial.Site):
    """SolaraViz makes a new model from its controls, so they are this class's arguments."""

    def __init__(self, threshold=40, seed=1):
        scenario = simsocial.load_scenario("digg-2006", {"interface.promotion.votes": threshold})
        counts = mesa.DataCollector({"Votes": "vote_count", "Comments": "comment_count"})
        super().__init__(scenario, seed, datacollector=counts, step_size=1)


@solara.component
def FrontPage(site):
    update_counter.get()  # so that it is drawn again after each step
    stories = pd.DataFrame({"story": site.front.ids, "votes": site.front.votes}).head(15)
    solara.Text(f"The front page at hour {site.env.now:g}")
    solara.DataFrame(stories)


site = Digg()
page = SolaraViz(
    site,
    components=[FrontPage, make_plot_component(["Votes", "Comments"])],
    model_params={"threshold": Slider("Votes needed for the front page", 40, 5, 100, 5)},
    name="digg-2006",
)
