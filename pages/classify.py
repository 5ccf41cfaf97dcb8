from hdviz.ui.classify.page import ClassifyPage
from hdviz.ui.classify.sidebar import classify_sidebar
from hdviz.ui.classify.uploads import take_uploads

take_uploads()
page = ClassifyPage()
classify_sidebar()
page.complete()
