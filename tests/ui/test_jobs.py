from streamlit.testing.v1 import AppTest


def two_jobs():
    import threading

    import streamlit as st

    from nowcast.ui.jobs import Jobs

    seen = st.session_state.setdefault("seen", [])
    gates = st.session_state.setdefault("gates", [threading.Event(), threading.Event()])
    jobs = Jobs("test")
    seen.append([jobs.result(index, gate.wait) for index, gate in enumerate(gates)])
    for gate, result in zip(gates, seen[-1], strict=True):
        if result is None:
            gate.set()
            break
    jobs.finish()


def test_the_page_is_drawn_before_the_first_job_and_after_each():
    app = AppTest.from_function(two_jobs, default_timeout=60).run()
    assert app.session_state["seen"] == [[None, None], [True, None], [True, True]]
