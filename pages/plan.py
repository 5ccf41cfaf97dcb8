from hdviz.errors import InputError
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.plan.parts import SOURCE, source_control
from hdviz.ui.plan.pilot import PilotPlanner
from hdviz.ui.plan.scenario import ScenarioPlanner
from hdviz.ui.state import SCENARIO

from_pilot = SOURCE.get() == "pilot"
planner: PilotPlanner | ScenarioPlanner
try:
    planner = PilotPlanner() if from_pilot else ScenarioPlanner(SCENARIO.get())
except InputError:
    source_control()  # the way out stays on the page
    raise
planner.draw()
if not from_pilot:
    scenario_sidebar(sweeps=False, sample_sizes=False)
planner.complete()
