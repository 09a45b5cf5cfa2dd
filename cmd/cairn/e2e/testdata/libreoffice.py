"""Drives a headless LibreOffice, a line of input for each step, and answers each with a line.

    new FACTORY|FILTER|URL    open URL    write TEXT    read    save    close
"""
import atexit
import subprocess
import sys
import time
import uuid

import uno
import unohelper
from com.sun.star.beans import Property, PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.task import XInteractionHandler
from com.sun.star.ucb import Command, XCommandEnvironment

profile, server, user, token = sys.argv[1:]


class Dialogs(unohelper.Base, XInteractionHandler, XCommandEnvironment):
    """Types the user's name and token when asked, and agrees to open a locked file for reading."""

    def getInteractionHandler(self):
        return self

    def getProgressHandler(self):
        return None

    def handle(self, request):
        for choice in request.getContinuations():
            if hasattr(choice, "setPassword"):
                choice.setUserName(user)
                choice.setPassword(token)
                return choice.select()
        approve = uno.getTypeByName("com.sun.star.task.XInteractionApprove")
        for choice in request.getContinuations():
            if choice.queryInterface(approve):
                return choice.select()


def options(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in dict(values, InteractionHandler=Dialogs()).items())


def text_of(document):
    return document.Sheets[0].getCellByPosition(0, 0) if hasattr(document, "Sheets") else document.Text


def connect(address):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    while office.poll() is None:
        try:
            context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
            return lambda service: context.ServiceManager.createInstanceWithContext("com.sun.star." + service, context)
        except NoConnectException:
            time.sleep(0.2)
    sys.exit("LibreOffice did not start")


address = f"pipe,name={uuid.uuid4().hex};urp;"
office = subprocess.Popen(
    ["soffice", "--headless", "--norestore", f"-env:UserInstallation={unohelper.systemPathToFileUrl(profile)}", f"--accept={address}"],
    stdin=subprocess.DEVNULL, stdout=sys.stderr)
create = connect(address)
desktop = create("frame.Desktop")
atexit.register(desktop.terminate)
# A headless LibreOffice asks for no password as it opens a file. So sign in first, as its dialog for remote files does.
broker = create("ucb.UniversalContentBroker")
folder = broker.queryContent(broker.createContentIdentifier(server))
folder.execute(Command("getPropertyValues", -1, uno.Any("[]com.sun.star.beans.Property", (Property(Name="IsFolder"),))), 0, Dialogs())
for line in sys.stdin:
    step, _, rest = line.strip().partition(" ")
    answer = "done"
    if step == "new":
        factory, export, url = rest.split("|")
        document = desktop.loadComponentFromURL("private:factory/" + factory, "_blank", 0, options(Hidden=True))
        document.storeAsURL(url, options(FilterName=export))
    elif step == "open":
        document = desktop.loadComponentFromURL(rest, "_blank", 0, options(Hidden=True))
        answer = "read-only" if document.isReadonly() else "writable"
    elif step == "write":
        text_of(document).String = rest
    elif step == "read":
        answer = text_of(document).String
    elif step == "save":
        document.storeSelf(options())
    elif step == "close":
        document.close(True)
    print(answer, flush=True)
