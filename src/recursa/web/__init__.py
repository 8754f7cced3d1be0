"""The page: the engines in a browser, served from this machine or exported as a static site.

question
    A function in `questions/`. Its keyword arguments are the fields of a form, all of them text,
    and their defaults are the problem on which a view opens.
request, reply
    The JSON that goes into `api.answer`, and the JSON that comes out. Nothing else passes between
    the page and the engines.
back end
    What runs `api.answer`: a process of `server`, or Pyodide in a worker of the browser.
view
    A file in `static/views/` that draws a form and its answers. It does no mathematics.
recipe
    The command and the Python that give the same answer.
"""
