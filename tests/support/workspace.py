"""Looking at the workspace, and at its storage in the browser."""

IN_OPFS = """const root = await navigator.storage.getDirectory();
    const { id } = JSON.parse(await (await (await root.getFileHandle("workspace.json")).getFile()).text());
    const home = await root.getDirectoryHandle(id);"""


def names(browser, path=""):
    return [entry["name"] for entry in browser.call("opfs_list", path=path)]


def empty(browser):
    for name in names(browser):
        browser.call("opfs_delete", path=name)


def stored_names(driver, folder):
    """Straight from OPFS, so that looking doesn't start a sync. The driver is on one of the extension's pages."""
    script = f"""return (async () => {{ {IN_OPFS}
        const files = await home.getDirectoryHandle("files");
        const folder = await files.getDirectoryHandle(arguments[0]).catch(() => undefined);
        return folder ? Array.fromAsync(folder.keys()) : [];
    }})()"""
    return driver.execute_script(script, folder)
