import psutil


def test_the_wheel_serves_the_app_from_any_folder_on_this_computer_only(installed, visit):
    visit("lessons")
    connections = psutil.Process(installed.process.pid).net_connections()
    addresses = {address.ip for c in connections for address in (c.laddr, c.raddr) if address}
    assert addresses == {"127.0.0.1"}
