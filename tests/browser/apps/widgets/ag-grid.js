import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";

ModuleRegistry.registerModules([AllCommunityModule]);
const columns = Array.from({ length: 12 }, (_, column) => `c${column}`);
const rowData = Array.from({ length: 300 }, (_, row) =>
  Object.fromEntries(columns.map((name) => [name, `r${row}${name}`])),
);
const columnDefs = columns.map((field, index) => ({ field, editable: true, pinned: index ? null : "left" }));
window.widget.style.height = "600px";
createGrid(window.widget, { columnDefs, rowData });
window.state = () => rowData;
