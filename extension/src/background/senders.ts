/** Whether a message or a port comes from a page of this extension, not from a content script or a web page's frame. */
export function isOwnPage(sender: chrome.runtime.MessageSender | undefined): boolean {
  return (
    sender?.id === chrome.runtime.id &&
    (sender.url?.startsWith(chrome.runtime.getURL("")) ?? false) &&
    (sender.tab === undefined || sender.frameId === 0)
  );
}
