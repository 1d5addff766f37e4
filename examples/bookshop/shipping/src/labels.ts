import { exec } from "node:child_process";

export function printLabel(orderId: number, printer: string): Promise<void> {
  const command = `lp -d ${printer} /var/lib/bookshop/labels/${orderId}.pdf`;
  return new Promise((resolve, reject) => {
    exec(command, (error) => (error ? reject(error) : resolve()));
  });
}
